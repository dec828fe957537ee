// Package sealed wraps the small JSON files of a store in an envelope with a format and a checksum.
package sealed

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// mostPlainBytes is the largest body that is left for people to read. A larger one is mostly source files, whose entries are much alike.
const mostPlainBytes = 32 << 10

// envelope is the file of a manifest, a receipt or a decision. Every later format must keep the member "format".
type envelope struct {
	Format int `json:"format"`
	// Checksum covers the bytes of Body exactly as they stand in the file, or else those of Packed.
	Checksum uint32          `json:"crc32c"`
	Body     json.RawMessage `json:"body"`
	// Packed is the body compressed.
	Packed []byte `json:"zstd"`
}

// These fail only for a bad option, and take no memory until they are used.
var (
	packer, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	unpacker, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
)

// Wrap returns the file that holds some JSON.
func Wrap(body []byte) []byte {
	if len(body) <= mostPlainBytes {
		return fmt.Appendf(nil, `{"format":%d,"crc32c":%d,"body":%s}`+"\n", manifest.Format, store.Checksum(body), body)
	}
	packed := packer.EncodeAll(body, nil)
	return fmt.Appendf(nil, `{"format":%d,"crc32c":%d,"zstd":"%s"}`+"\n", manifest.Format, store.Checksum(packed), base64.StdEncoding.EncodeToString(packed))
}

// Check reads a file, which errors call what, and fails unless it is whole and of a known format.
func Check(ctx context.Context, s store.Store, what, key string) error {
	_, err := readEnvelope(ctx, s, what, key)
	return err
}

func readEnvelope(ctx context.Context, s store.Store, what, key string) (file envelope, err error) {
	data, err := s.Get(ctx, key)
	if err != nil {
		return file, err
	}
	// Unmarshal fills what it can, so a newer format is recognised even if other members have changed type.
	err = json.Unmarshal(data, &file)
	covered := file.Packed
	if covered == nil {
		covered = file.Body
	}
	switch {
	case file.Format > manifest.Format:
		refusal := errs.NewerFormat(fmt.Sprintf("%s %q", what, s.Locate(key)), file.Format, manifest.Format)
		return file, refusal.WithHint("%s If no newer one has used this store, the file is damaged: restore or remove it.", refusal.Hint)
	case err != nil:
		return file, Damaged(s, what, key, err)
	case file.Format < 1:
		return file, Damaged(s, what, key, "it states no format")
	case file.Checksum != store.Checksum(covered):
		return file, Damaged(s, what, key, "its checksum is wrong")
	}
	return file, nil
}

// Read checks a file as Check does, and decodes its JSON.
func Read(ctx context.Context, s store.Store, what, key string, into any) error {
	file, err := readEnvelope(ctx, s, what, key)
	if err != nil {
		return err
	}
	if file.Packed != nil {
		file.Body, err = unpacker.DecodeAll(file.Packed, nil)
	}
	if err == nil {
		err = json.Unmarshal(file.Body, into)
	}
	if err != nil {
		return Damaged(s, what, key, err)
	}
	return nil
}

// Damaged is the error for a file that is not as it was written.
func Damaged(s store.Store, what, key string, why any) *errs.Error {
	return errs.New(errs.DataCorrupted, "%s %q is damaged: %v", what, s.Locate(key), why)
}
