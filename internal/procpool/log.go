package procpool

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"slices"
	"syscall"
)

// logFD is where a child writes its log, as JSON.
const logFD = lockFD + 1

// logToParent sends the child's default log to the parent's.
func logToParent() {
	// A plugin that the child starts must not keep these open.
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(logFD)
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.NewFile(logFD, "log"), nil)))
}

// relayLog returns the child's end of its log.
func relayLog(logger *slog.Logger) (*os.File, error) {
	ours, childs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer ours.Close()
		records := json.NewDecoder(ours)
		records.UseNumber()
		for record := map[string]any{}; records.Decode(&record) == nil; clear(record) {
			var level slog.Level
			name, _ := record[slog.LevelKey].(string)
			_ = level.UnmarshalText([]byte(name))
			message, _ := record[slog.MessageKey].(string)
			var attributes []any
			for _, key := range slices.Sorted(maps.Keys(record)) {
				if key != slog.LevelKey && key != slog.MessageKey && key != slog.TimeKey {
					attributes = append(attributes, key, record[key])
				}
			}
			logger.Log(context.Background(), level, message, attributes...)
		}
	}()
	return childs, nil
}
