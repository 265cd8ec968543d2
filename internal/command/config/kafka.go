package config

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/onceward/onceward/internal/base/secret"
	"github.com/onceward/onceward/transport"
)

// Kafka says how to reach the brokers.
type Kafka struct {
	Line            int
	Brokers         []string      `yaml:"brokers"`
	Driver          string        `yaml:"driver"`
	ClientID        string        `yaml:"client_id"`
	SessionTimeout  time.Duration `yaml:"session_timeout"`
	Compression     string        `yaml:"compression"`
	Partitioner     string        `yaml:"partitioner"`
	MaxRequestBytes int           `yaml:"max_request_bytes"`
	TLS             *TLS          `yaml:"tls"`
	SASL            SASL          `yaml:"sasl"`
}

// TLS is on when it is given, and may be written as just true or false.
type TLS struct {
	off        bool
	CAFile     string `yaml:"ca_file"`
	CertFile   string `yaml:"cert_file"`
	KeyFile    string `yaml:"key_file"`
	ServerName string `yaml:"server_name"`
}

func (t *TLS) fromText(value string) error {
	on, err := strconv.ParseBool(value)
	if t.off = !on; err != nil {
		return errors.New("it must be true, false or a set of fields")
	}
	return nil
}

// SASL is [transport.SASL], with its secrets in files.
type SASL struct {
	Mechanism    string            `yaml:"mechanism"`
	Username     string            `yaml:"username"`
	Password     string            `yaml:"password"`
	PasswordFile string            `yaml:"password_file"`
	TokenFile    string            `yaml:"token_file"`
	Extensions   map[string]string `yaml:"extensions"`
}

// Settings reads the files that the settings name, and returns them in the library's terms.
func (k Kafka) Settings() (cfg transport.Config, err error) {
	cfg = transport.Config{
		Brokers: k.Brokers, ClientID: k.ClientID, SessionTimeout: k.SessionTimeout, Compression: k.Compression, Partitioner: k.Partitioner,
		MaxRequestBytes: k.MaxRequestBytes,
		SASL:            transport.SASL{Mechanism: k.SASL.Mechanism, Username: k.SASL.Username, Password: k.SASL.Password, Extensions: k.SASL.Extensions},
	}
	if k.SASL.PasswordFile != "" {
		if k.SASL.Password != "" {
			return cfg, errors.New("give kafka.sasl a password or a password_file, not both")
		}
		if cfg.SASL.Password, err = readSecret(k.SASL.PasswordFile); err != nil {
			return cfg, err
		}
	}
	if path := k.SASL.TokenFile; path != "" {
		// Read at each authentication, since whatever issues tokens replaces the file.
		cfg.SASL.Token = func(context.Context) (string, error) { return readSecret(path) }
	}
	if k.TLS != nil && !k.TLS.off {
		if cfg.TLS, err = k.TLS.load(); err != nil {
			return cfg, fmt.Errorf("kafka.tls: %w", err)
		}
	}
	return cfg, cfg.Validate()
}

func (t *TLS) load() (*tls.Config, error) {
	cfg := &tls.Config{ServerName: t.ServerName, MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		authorities, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, err
		}
		if cfg.RootCAs = x509.NewCertPool(); !cfg.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", t.CAFile)
		}
	}
	if (t.CertFile == "") != (t.KeyFile == "") {
		return nil, errors.New("cert_file and key_file go together")
	}
	if t.CertFile == "" {
		return cfg, nil
	}
	// Read for each connection, so that a renewed certificate needs no restart.
	cfg.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		return &pair, err
	}
	_, err := cfg.GetClientCertificate(nil)
	return cfg, err
}

// readSecret also reads a pipe, and a file that is empty.
func readSecret(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return secret.Decode(content)
}
