package metrics

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestTheManualHasEveryMetricAndAlertsOnNoOther(t *testing.T) {
	startAtZero()
	OfCluster()
	Task("gather")(nil)
	Job(time.Now())(nil)
	page := string(must.Value(os.ReadFile(filepath.Join("..", "..", "docs", "deployment.md"))))
	var names []string
	for _, family := range must.Value(registry.Gather()) {
		name := family.GetName()
		names = append(names, name, name+"_count")
		if strings.HasPrefix(name, "weft_") && !regexp.MustCompile("`"+name+"[`{]").MatchString(page) {
			t.Errorf("the manual lacks %s", name)
		}
	}
	rules := regexp.MustCompile(`expr: .*`).FindAllString(page, -1)
	used := regexp.MustCompile(`weft_\w+`).FindAllString(strings.Join(rules, "\n"), -1)
	if len(used) == 0 {
		t.Error("the manual has no alerts")
	}
	for _, name := range used {
		if !slices.Contains(names, name) {
			t.Errorf("there is no %s to alert on", name)
		}
	}
}
