// Command withseaweed runs a command whose tests share one SeaweedFS. Each package would otherwise wait 15 seconds for its own.
//
//	go run ./internal/testenv/withseaweed go test ./...
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/weftdb/weft/internal/services"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("withseaweed: ", err)
	}
}

func run(arguments []string) error {
	if len(arguments) == 0 {
		return errors.New("give a command to run")
	}
	seaweed, err := services.StartSeaweed(context.Background(), "weed")
	if err != nil {
		return err
	}
	defer seaweed.Stop()
	command := exec.Command(arguments[0], arguments[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Env = append(os.Environ(), seaweed.Share())
	return command.Run()
}
