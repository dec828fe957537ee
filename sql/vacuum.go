package sql

import pg "github.com/pganalyze/pg_query_go/v6"

// VacuumDataset is VACUUM DATASET.
type VacuumDataset struct {
	// Name is empty for every dataset.
	Name Name
	// Retain is nil unless the statement gives an interval.
	Retain *Option
}

func (*VacuumDataset) command() {}

// seesVacuumDataset leaves to PostgreSQL's VACUUM a table named dataset that is qualified, has columns or is one of several.
func (r *reader) seesVacuumDataset() bool {
	ahead := *r
	return ahead.accept("VACUUM", "DATASET") && !ahead.sees(".") && !ahead.sees("(") && !ahead.sees(",")
}

func (r *reader) vacuumDataset() *VacuumDataset {
	r.usage = "VACUUM DATASET [name] [RETAIN 'interval']"
	r.expect("VACUUM", "DATASET")
	v := new(VacuumDataset)
	// A dataset may be named retain.
	if rest := r.rest(); len(rest) > 0 && (len(rest) == 1 || !r.sees("RETAIN") || rest[1].kind != pg.Token_SCONST) {
		v.Name = r.name()
	}
	if r.accept("RETAIN") {
		v.Retain = &Option{Name: "retain", Position: r.peek().position}
		v.Retain.Value = r.literal("an interval in single quotes, such as '7 days' or '0'")
	}
	return v
}
