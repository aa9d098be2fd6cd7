package fault

// BadSettings is the refusal for a file of the vault's settings that cannot be
// read, or nil if err is.
func BadSettings(err error) error {
	if err == nil {
		return nil
	}
	return Errorf(CodeInvalidRequest, "%v", err)
}
