package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// probeCommand is for a container's health check, since the image has no shell and no curl.
func probeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "probe",
		Short: "Succeed if the component at HAMLET_OPS_LISTEN is ready",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			address := strings.TrimSpace(os.Getenv("HAMLET_OPS_LISTEN"))
			if address == "" {
				return errors.New("HAMLET_OPS_LISTEN is required")
			}
			request, err := http.NewRequestWithContext(command.Context(), http.MethodGet, "http://"+address+"/readyz", nil)
			if err != nil {
				return err
			}
			response, err := (&http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{}}).Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				state, _ := io.ReadAll(io.LimitReader(response.Body, 100))
				return fmt.Errorf("not ready: %s", strings.TrimSpace(string(state)))
			}
			return nil
		},
	}
}
