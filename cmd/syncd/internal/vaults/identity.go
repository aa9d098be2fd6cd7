package vaults

// An identity tells one folder from every other, whatever it is named. An inode
// alone would not: a new folder often gets that of one just deleted. The device is
// left out, since its number can change at each mount.
type identity struct {
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"` // in nanoseconds; 0 if the file system does not say
}

// is reports whether both are known to be one folder.
func (id identity) is(other identity) bool { return id.Born != 0 && id == other }
