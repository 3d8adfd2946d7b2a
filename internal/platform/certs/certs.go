// Package certs is TLS between the parts, from files that may be renewed while they run.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Files name a part's certificate and whom it trusts. The zero value turns TLS off.
type Files struct {
	Cert, Key string
	// CA signs the other parts' and the clients' certificates. If it is empty, the system's roots do.
	CA string
	// Mutual has a server refuse a client without such a certificate.
	Mutual bool
}

// Enabled reports whether the parts talk TLS.
func (f Files) Enabled() bool { return f.Cert != "" }

// Server reads its files again for each connection. Those are few, and last minutes.
func (f Files) Server() *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config, err := f.Load()
		if err == nil && f.Mutual {
			config.ClientAuth = tls.RequireAndVerifyClientCert
		}
		return config, err
	}}
}

// Load reads the files into a configuration for one connection, as either side.
func (f Files) Load() (*tls.Config, error) {
	certificate, err := tls.LoadX509KeyPair(f.Cert, f.Key)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	if f.CA == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, err
	}
	config.RootCAs = x509.NewCertPool()
	if config.ClientCAs = config.RootCAs; !config.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no PEM certificate", f.CA)
	}
	return config, nil
}
