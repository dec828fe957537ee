package duck

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// codes maps DuckDB's class of error, and a phrase of its message, to a SQLSTATE. The first match wins.
var codes = []struct{ class, phrase, code string }{
	{"", "No space left on device", errs.DiskFull},
	{"", "Disk quota exceeded", errs.DiskFull},
	{"", "File too large", errs.DiskFull},
	{"", "Current transaction is aborted", errs.FailedTransaction},
	{"", "timestamp range", errs.DatetimeOverflow},
	{"", "Date out of range", errs.DatetimeOverflow},
	{"", "Cannot subtract infinite timestamps", errs.DatetimeOverflow},
	{"", "Overflow in timestamp", errs.DatetimeOverflow},
	{"", "Max expression depth", errs.TooComplex},
	{"Parser", "", errs.Syntax},
	{"Syntax", "", errs.Syntax},
	{"Catalog", "already exists", errs.DuplicateTable},
	{"Catalog", "Table with name", errs.UndefinedTable},
	{"Catalog", "View with name", errs.UndefinedTable},
	{"Catalog", "Schema with name", errs.UndefinedSchema},
	{"Catalog", "Function with name", errs.UndefinedFunction},
	{"Catalog", "is of type", errs.WrongObjectType},
	{"Catalog", "", errs.UndefinedObject},
	{"Binder", "Referenced column", errs.UndefinedColumn},
	{"Binder", "does not have a column", errs.UndefinedColumn},
	{"Binder", "Referenced table", errs.UndefinedTable},
	{"Binder", "Ambiguous reference", errs.AmbiguousColumn},
	{"Binder", "No function matches", errs.UndefinedFunction},
	{"Binder", "Could not choose a best candidate", errs.UndefinedFunction},
	{"Binder", "Cannot compare values", errs.UndefinedFunction},
	{"Binder", "GROUP BY clause", errs.Grouping},
	{"Binder", "cannot contain aggregates", errs.Grouping},
	{"Binder", "Cannot mix values", errs.DatatypeMismatch},
	{"Binder", "not supported", errs.FeatureNotSupported},
	{"Binder", "cannot contain a subquery", errs.FeatureNotSupported},
	{"Binder", "cannot be nested", errs.Grouping},
	{"Binder", "aggregate functions are not allowed", errs.Grouping},
	{"Binder", "cannot contain window", errs.Windowing},
	{"Binder", "as conflict target", errs.InvalidColumnReference},
	{"Binder", "", errs.InvalidStatement},
	{"Conversion", "out of range for the destination", errs.NumericOutOfRange},
	{"Conversion", "value is out of range", errs.NumericOutOfRange},
	{"Conversion", "Could not cast value", errs.NumericOutOfRange},
	{"Conversion", "Failed to cast decimal value", errs.NumericOutOfRange},
	{"Conversion", "field ", errs.InvalidDatetime},
	{"Conversion", "", errs.InvalidText},
	{"Out of Range", "", errs.NumericOutOfRange},
	{"Decimal", "", errs.NumericOutOfRange},
	{"Divide by Zero", "", errs.DivisionByZero},
	{"", "Division by zero", errs.DivisionByZero},
	{"Mismatch Type", "", errs.DatatypeMismatch},
	{"Constraint", "NOT NULL", errs.NotNullViolation},
	{"Constraint", "foreign key", errs.ForeignKeyViolation},
	{"Constraint", "CHECK", errs.CheckViolation},
	{"Constraint", "uplicate key", errs.UniqueViolation},
	{"Constraint", "contains duplicates", errs.UniqueViolation},
	{"Constraint", "", errs.ConstraintViolation},
	{"TransactionContext", "duplicate key", errs.UniqueViolation},
	{"TransactionContext", "onflict", errs.SerializationFailure},
	{"TransactionContext", "read-only", errs.ReadOnlyTransaction},
	{"TransactionContext", "", errs.InvalidTransaction},
	{"Dependency", "", errs.DependentObjectsExist},
	{"Not implemented", "", errs.FeatureNotSupported},
	{"Missing Extension", "", errs.FeatureNotSupported},
	{"Permission", "", errs.InsufficientPrivilege},
	{"Out of Memory", "", errs.OutOfMemory},
	{"INTERRUPT", "", errs.QueryCanceled},
	{"IO", "Could not set lock", errs.ObjectInUse},
	{"IO", "No files found", errs.UndefinedFile},
	{"IO", "No such file", errs.UndefinedFile},
	{"IO", "Permission denied", errs.InsufficientPrivilege},
	{"IO", "", errs.IOError},
	{"Invalid Input", "More than one row", errs.CardinalityViolation},
	{"Invalid Input", "same target row more than once", errs.CardinalityViolation},
	{"Invalid Input", "", errs.InvalidParameter},
	{"Parameter Not", "", errs.UndefinedParameter},
	{"INTERNAL", "", errs.Internal},
	{"FATAL", "", errs.Internal},
	{"", "", errs.DataException},
}

func failure(ctx context.Context, message string) error {
	if gravely.MatchString(message) {
		graveErrors.Add(1)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return translate(message)
}

// carried matches an error of Weft's own that has passed through DuckDB.
var carried = regexp.MustCompile(`(?s)^[A-Za-z ]+ Error: \[([0-9A-Z]{5})\] (.*)`)

// inCheck matches one that was raised inside a CHECK, which DuckDB wraps in a message of its own.
var inCheck = regexp.MustCompile(`(?s)^[A-Za-z ]+ Error: CHECK constraint failed .*? \(Error: (\[[0-9A-Z]{5}\] .*)\)$`)

const separator = "\x1f"

// carry spells an error so that translate gives it back.
func carry(err error) string {
	e := errs.From(err)
	return strings.ToValidUTF8(strings.ReplaceAll("["+e.Code+"] "+e.Message+separator+e.Detail+separator+e.Hint, "\x00", ""), "?")
}

// translate turns "Class Error: cause\nadvice\n\nLINE 1: …" into an error. The quoted line is
// dropped, because it shows SQL that the user did not write.
func translate(message string) *errs.Error {
	message, _, _ = strings.Cut(message, "\n\nLINE ")
	message = inCheck.ReplaceAllString(message, "Constraint Error: $1")
	if parts := carried.FindStringSubmatch(message); parts != nil {
		texts := append(strings.Split(parts[2], separator), "", "")
		return &errs.Error{Code: parts[1], Message: texts[0], Detail: texts[1], Hint: texts[2]}
	}
	class, text, found := strings.Cut(message, " Error: ")
	if !found || strings.Contains(class, "\n") {
		class, text = "", message
	}
	cause, advice, _ := strings.Cut(strings.TrimSpace(text), "\n")
	e := &errs.Error{Message: cause, Hint: shortenAdvice(strings.TrimSpace(advice))}
	for _, c := range codes {
		if strings.HasPrefix(class, c.class) && strings.Contains(text, c.phrase) {
			e.Code = c.code
			break
		}
	}
	switch {
	case e.Code == errs.OutOfMemory:
		e.Hint = "Raise --memory-limit, or ask for less at once."
	case e.Code == errs.DiskFull:
		e.Hint = errs.DiskFullHint
	case e.Code == errs.TooComplex:
		// DuckDB advises a setting that no client can change.
		e.Message, e.Hint = "an expression is nested too deeply", "Split it into shorter ones."
	case e.Code == errs.DivisionByZero:
		// DuckDB quotes the expression, which is not the one that the user wrote.
		e.Message, e.Hint = "division by zero", ""
	case e.Code == errs.UniqueViolation && (strings.Contains(cause, `\x`) || strings.Contains(cause, "weft_")):
		// The key is shown as it is stored, which is not as the user wrote it.
		e.Message = "duplicate key value violates unique constraint"
	case invalidated.MatchString(message):
		// The cause may be another user's statement.
		return errLost.WithHint("%s", errLost.Hint)
	}
	return e
}

// shortenAdvice cuts a list of candidate functions, which can run to a hundred lines.
func shortenAdvice(advice string) string {
	const kept = 4
	before, list, found := strings.Cut(advice, "Candidate functions:\n")
	candidates := strings.Split(list, "\n")
	if !found || len(candidates) <= kept+1 {
		return advice
	}
	return fmt.Sprintf("%sCandidate functions:\n%s\n\tand %d more", before, strings.Join(candidates[:kept], "\n"), len(candidates)-kept)
}
