package source

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
)

const (
	icebergFolder = "metadata"
	// mostIcebergKeys are looked through for a table's metadata file, among its manifests.
	mostIcebergKeys = 2000
)

// tableMarks are the folders that tell a table whose files are not all part of it.
var tableMarks = []struct{ folder, format string }{{"_delta_log", "Delta Lake"}, {".hoodie", "Hudi"}, {icebergFolder, "Iceberg"}}

func tableRefused(folder, format string) error {
	return errs.New(errs.FeatureNotSupported, "%q belongs to a table in the %s format, which is not supported", folder, format).
		WithDetail("Read as plain Parquet, its files would give deleted and outdated rows.").
		WithHint("Export the table to plain Parquet.")
}

// refuseTable stops at the folder of such a table.
func (l *lister) refuseTable(ctx context.Context, folder string, entries []node) error {
	for _, entry := range entries {
		for _, mark := range tableMarks {
			if nameOf(entry.path()) == mark.folder && (mark.folder != icebergFolder || l.hasMark(ctx, entry.path())) {
				return tableRefused(folder, mark.format)
			}
		}
	}
	return nil
}

// refuseTablesAbove stops at a location that lies inside such a table. It looks only where it is allowed to.
func (l *lister) refuseTablesAbove(ctx context.Context) error {
	type suspect struct{ folder, mark, format string }
	var suspects []suspect
	// An Iceberg table's files are in its folder data, or right in it and its partitions.
	direct := true
	for below := l.base; strings.LastIndex(below, "/") > 0 && (!files.IsRemote(below) || strings.Count(below, "/") > 2); {
		folder, name := below[:strings.LastIndex(below, "/")], nameOf(below)
		direct = direct && (strings.Contains(name, "=") || below == l.base && l.single)
		for _, mark := range tableMarks {
			if mark.folder != icebergFolder || direct || name == "data" {
				suspects = append(suspects, suspect{folder, folder + "/" + mark.folder, mark.format})
			}
		}
		below = folder
	}
	return parallel.Each(ctx, lanesFor(l.base), len(suspects), func(ctx context.Context, _, i int) error {
		if s := suspects[i]; l.hasMark(ctx, s.mark) {
			return tableRefused(s.folder, s.format)
		}
		return nil
	})
}

// hasMark takes a folder that cannot be listed for none, since a user may be let into only a part of a bucket.
func (l *lister) hasMark(ctx context.Context, folder string) bool {
	tells := func(name string) bool {
		return nameOf(folder) != icebergFolder || strings.Contains(name, ".metadata.json")
	}
	if l.Allowed(folder) != nil {
		return false
	}
	if !files.IsRemote(folder) {
		entries, _ := os.ReadDir(folder)
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return tells(entry.Name()) })
	}
	budget := mostIcebergKeys
	for file, err := range files.Walk(ctx, folder+"/") {
		if budget--; err != nil || budget == 0 || tells(nameOf(file.Path)) {
			return err == nil && budget > 0
		}
	}
	return false
}
