package history

// BareReply is for a test that imports write, which this package's own tests cannot.
type BareReply = bareReply
