// Package exports writes a query's rows as Parquet or Arrow. What a format cannot hold as it is gets a type that
// can, or is refused, or is changed with a notice.
package exports

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// Writer serves one statement.
type Writer struct {
	Conn *duck.Conn
	// Scratch is a folder that DuckDB may use, and clients may not.
	Scratch string
	// MemoryBytes is the server's limit.
	MemoryBytes int64
	Notice      func(message, hint string)
	// OnClose takes what is to be done when the statement ends.
	OnClose func(func())
}

// Convert converts or checks what DuckDB's writers would spoil. They see only the bytes of Weft's own numeric
// type, and Parquet's makes a double of an integer of 128 bits and drops an interval's microseconds.
func (w *Writer) Convert(ctx context.Context, query, format string) (string, error) {
	described, err := w.Conn.Describe(ctx, query)
	if err != nil {
		return "", err
	}
	substitute := cmp.Or(map[string]types.ID{"csv": types.Varchar, "json": types.JSON}[format], types.Double)
	columns, values, converted := slices.Clone(described.Columns), make([]string, len(described.Columns)), false
	for i, c := range columns {
		if values[i] = fmt.Sprint("#", i+1); format == "parquet" {
			plain := values[i]
			values[i], c.Type = exactInParquet(plain, c)
			converted = converted || values[i] != plain
		}
		t := c.Type.Replacing(types.Of(substitute), types.Numeric)
		if t.Equal(c.Type) {
			continue
		}
		if converted = true; format == "parquet" && isUnscaled(c) {
			continue
		}
		if values[i], columns[i].Type = fmt.Sprintf("CAST(%s AS %s)", values[i], t), t; substitute == types.Double {
			w.Notice(fmt.Sprintf("column %q has a numeric of no fixed scale, which is written as double precision", c.Name),
				"Cast it to numeric(precision, scale) to keep it exact.")
		}
	}
	if !converted {
		return query, nil
	}
	staged := filepath.Join(w.Scratch, "export-"+rand.Text())
	w.OnClose(func() { _ = os.Remove(staged) }) // There may be none.
	return w.WithDecimals(ctx, columns, values, "("+query+")", staged)
}

func exactInParquet(value string, c types.Column) (string, types.Type) {
	t := c.Type.Replacing(types.DecimalOf(types.DecimalDigits, 0), types.HugeInt, types.UHugeInt)
	if !t.Equal(c.Type) {
		value = fmt.Sprintf("CAST(%s AS %s)", value, t)
	}
	message := fmt.Sprintf("column %q has an interval that is finer than a millisecond, which Parquet cannot hold: "+
		"cut it with date_trunc('milliseconds', ...), or use FORMAT arrow", c.Name)
	return RefuseIntervals(value, t, FinerThanMilliseconds, message), t
}

func isUnscaled(c types.Column) bool { return c.Type.Innermost().ID == types.Numeric }

// WithDecimals returns a query of the values, under the columns' names. A numeric of no fixed scale becomes a decimal
// that suits its values, in columns too. To see those, it writes all the rows to the file staged, which the query then reads.
func (w *Writer) WithDecimals(ctx context.Context, columns []types.Column, values []string, from, staged string) (string, error) {
	list := make([]string, len(columns))
	if slices.ContainsFunc(columns, isUnscaled) {
		for i, c := range columns {
			if isUnscaled(c) {
				values[i] = fmt.Sprintf("CAST(%s AS %s)", values[i], c.Type.WithInnermost(types.Of(types.Varchar)))
			}
			list[i], values[i] = fmt.Sprint(values[i], " AS c", i), fmt.Sprint("staged.c", i)
		}
		if err := w.WriteParquet(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+from, staged); err != nil {
			return "", err
		}
		from = source.ReadParquet(staged) + " AS staged"
	}
	for i, c := range columns {
		if isUnscaled(c) {
			decimal, err := w.chooseDecimal(ctx, c, values[i], from)
			if err != nil {
				return "", err
			}
			columns[i].Type = c.Type.WithInnermost(AsUndeclared(decimal))
			values[i] = fmt.Sprintf("CAST(%s AS %s)", values[i], columns[i].Type)
		}
		list[i] = values[i] + " AS " + types.QuoteName(c.Name)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from, nil
}

func (w *Writer) chooseDecimal(ctx context.Context, c types.Column, number, from string) (types.Type, error) {
	digits, err := w.Digits(ctx, c.Type, number, from)
	if err != nil {
		return types.Type{}, err
	}
	scale, err := w.chooseScale(c.Name, "Parquet", digits)
	return types.DecimalOf(types.DecimalDigits, scale), err
}

// Digits measures the numbers of a column of some type, which an expression gives as text.
func (w *Writer) Digits(ctx context.Context, t types.Type, number, from string) (arrowvec.Digits, error) {
	if t.ID == types.List {
		number = "unnest(" + number + ", recursive := true)"
	}
	found, err := w.Conn.All(ctx, fmt.Sprintf(`SELECT coalesce(bool_or(n IN ('NaN', 'Infinity', '-Infinity')), false),
		coalesce(max(length(ltrim(split_part(n, '.', 1), '-0'))), 0), coalesce(max(length(split_part(n, '.', 2))), 0),
		coalesce(max(length(rtrim(split_part(n, '.', 2), '0'))), 0) FROM (SELECT %s AS n FROM %s)`, number, from))
	if err != nil {
		return arrowvec.Digits{}, err
	}
	row := found[0]
	return arrowvec.Digits{Special: row[0] == true, Whole: int(row[1].(int64)), Shown: int(row[2].(int64)), Needed: int(row[3].(int64))}, nil
}

// chooseScale fits a column's numerics into the widest decimal of a format.
func (w *Writer) chooseScale(column, format string, digits arrowvec.Digits) (int, error) {
	if digits.Special || digits.Whole > types.DecimalDigits {
		return 0, errs.New(errs.NumericOutOfRange, "column %q has a value that is not finite or has over %d digits, which a decimal in %s cannot hold",
			column, types.DecimalDigits, format).WithHint("Cast it to double precision.")
	}
	scale := min(digits.Shown, types.DecimalDigits-digits.Whole)
	if scale < digits.Needed {
		// Rounding up may need one more digit in front.
		scale = max(0, scale-1)
		w.Notice(fmt.Sprintf("column %q is rounded to %d digits after the point, since a decimal in %s holds %d in all", column, scale, format, types.DecimalDigits), "")
	}
	return scale, nil
}

// WriteParquet writes the rows of a query in DuckDB's SQL to a local file, as they are.
func (w *Writer) WriteParquet(ctx context.Context, query, path string) error {
	_, err := w.Conn.Exec(ctx, "COPY ("+query+") TO "+types.QuoteText(path)+" (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)")
	return err
}
