package catalog

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
)

const (
	rootFolder    = "catalog"
	noticeFolder  = "latest"
	receiptSuffix = ".done"
	maxLabelBytes = 40
)

// nameFolder tells names apart by a hash, so any name is safe on any file system. The label is for people.
func nameFolder(name manifest.Name) string {
	label := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			return r
		case 'A' <= r && r <= 'Z':
			return r + 'a' - 'A'
		}
		return '_'
	}, name.Name)
	return fmt.Sprintf("%s/%s-%s", rootFolder, label[:min(len(label), maxLabelBytes)], name.Digest())
}

func versionKey(folder string, version int64) string {
	return fmt.Sprintf("%s/%012d.json", folder, version)
}

func manifestKey(m *manifest.Manifest) string {
	return versionKey(nameFolder(m.Name), m.Version)
}

// parseKey undoes versionKey, and rejects any other file that has strayed into the catalog.
func parseKey(key string) (folder string, version int64, ok bool) {
	folder = path.Dir(key)
	version, err := strconv.ParseInt(strings.TrimSuffix(path.Base(key), ".json"), 10, 64)
	return folder, version, err == nil && version > 0 && path.Dir(folder) == rootFolder && key == versionKey(folder, version)
}

// noticeKey is that of an empty object which says that a version is about to be committed.
func noticeKey(folder string, version int64) string {
	return fmt.Sprintf("%s/%s.%d", noticeFolder, path.Base(folder), version)
}

// receiptKey is that of the object which takes the notice's place once the version is committed.
func receiptKey(folder string, version int64) string {
	return noticeKey(folder, version) + receiptSuffix
}

// parseNoticeKey undoes noticeKey and receiptKey.
func parseNoticeKey(key string) (folder string, version int64, isReceipt, ok bool) {
	key, isReceipt = strings.CutSuffix(key, receiptSuffix)
	name, number, _ := strings.Cut(path.Base(key), ".")
	version, err := strconv.ParseInt(number, 10, 64)
	return rootFolder + "/" + name, version, isReceipt, err == nil && version > 0 && path.Dir(key) == noticeFolder
}
