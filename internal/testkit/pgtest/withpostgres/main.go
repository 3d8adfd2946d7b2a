// Command withpostgres runs a command, such as `go test ./...`, with one Postgres for all its packages.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

func main() {
	// The command gets a terminal's Ctrl-C too. This one lives on to remove the server.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := pgtest.WithServer(func(url string) error {
		cmd := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)
		cmd.Env = append(os.Environ(), pgtest.ServerVariable+"="+url)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		return cmd.Run()
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
