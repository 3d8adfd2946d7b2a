// Package certs configures TLS between components, from files that may be renewed while they run.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Files name a component's certificate and the authority that it trusts. The zero value turns TLS off.
type Files struct {
	Cert   string `env:"HAMLET_TLS_CERT_FILE" format:"file" needs:"HAMLET_TLS_KEY_FILE" doc:"The certificate for TLS between components"`
	Key    string `env:"HAMLET_TLS_KEY_FILE" format:"file" needs:"HAMLET_TLS_CERT_FILE" doc:"The key of the certificate for TLS between components"`
	CA     string `env:"HAMLET_TLS_CA_FILE" format:"file" needs:"HAMLET_TLS_CERT_FILE" doc:"The authority that signs the certificates of components and clients, in place of the system's roots"`
	Mutual bool   `env:"HAMLET_TLS_MUTUAL" envDefault:"false" oneof:"true,false" doc:"Whether clients must show a certificate that HAMLET_TLS_CA_FILE has signed"`
}

// Problems implements settings.Validator.
func (f Files) Problems() (problems []string) {
	// With the system's roots, anyone with a public certificate would be let in.
	if f.Mutual && f.CA == "" {
		problems = append(problems, "HAMLET_TLS_CA_FILE is required with HAMLET_TLS_MUTUAL")
	}
	if f.Enabled() {
		if _, err := f.Load(); err != nil {
			problems = append(problems, "HAMLET_TLS_CERT_FILE, its key and its CA cannot be used: "+err.Error())
		}
	}
	return problems
}

// Enabled reports whether TLS is on.
func (f Files) Enabled() bool { return f.Cert != "" }

// Server returns a configuration that reloads the files for each connection. That is cheap: connections are few and long-lived.
func (f Files) Server() *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config, err := f.Load()
		if err != nil {
			return nil, err
		}
		if f.Mutual {
			config.ClientAuth = tls.RequireAndVerifyClientCert
		}
		return config, nil
	}}
}

// Load reads the files into a configuration for one connection, as either side.
func (f Files) Load() (*tls.Config, error) {
	certificate, err := tls.LoadX509KeyPair(f.Cert, f.Key)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	config := &tls.Config{
		Certificates: []tls.Certificate{certificate},
		MinVersion:   tls.VersionTLS12,
		NextProtos:   []string{"h2", "http/1.1"},
	}
	if f.CA == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, fmt.Errorf("load the TLS authority: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	config.ClientCAs = config.RootCAs
	if !config.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no PEM certificate", f.CA)
	}
	return config, nil
}
