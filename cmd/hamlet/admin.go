package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/services/community"
)

func adminCommand() *cobra.Command {
	admin := &cobra.Command{Use: "admin", Short: "Create or recover an account directly in HAMLET_DATABASE_URL"}
	admin.AddCommand(
		accountCommand("bootstrap", "Make an operator, and print a password and an api key", bootstrap),
		accountCommand("reset-password", "Set and print a new password, and end the account's sign-ins", resetPassword),
	)
	return admin
}

func accountCommand(name, short string, run func(ctx context.Context, s databaseSettings, email string) error) *cobra.Command {
	var email string
	command := &cobra.Command{
		Use:   name + " --email ADDRESS",
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := settings.Load[databaseSettings](settings.FromOS())
			if err != nil {
				return err
			}
			return run(command.Context(), s, email)
		},
	}
	command.Flags().StringVar(&email, "email", "", "the account's email `address`")
	cobra.CheckErr(command.MarkFlagRequired("email"))
	return command
}

func bootstrap(ctx context.Context, s databaseSettings, email string) error {
	operator, err := community.Bootstrap(ctx, jsonLog(s.LogLevel), s.Database.URL, email)
	if err != nil {
		return err
	}
	password := cmp.Or(operator.Password, "(unchanged, since the account existed; `hamlet admin reset-password` sets a new one)")
	fmt.Printf("email:    %s\npassword: %s\napi key:  %s\n", operator.Email, password, operator.Key)
	return nil
}

func resetPassword(ctx context.Context, s databaseSettings, email string) error {
	password, err := community.ResetPassword(ctx, jsonLog(s.LogLevel), s.Database.URL, email)
	if err != nil {
		return err
	}
	fmt.Printf("password: %s\n", password)
	return nil
}
