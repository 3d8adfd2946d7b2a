// Package secrets makes endpoints' signing secrets, and keeps them encrypted at rest.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
)

// Box seals secrets with AES-256-GCM, each bound to its endpoint.
type Box struct{ aead cipher.AEAD }

// NewBox derives its key from the operator's setting.
func NewBox(encryptionKey string) (Box, error) {
	key, err := hkdf.Key(sha256.New, []byte(encryptionKey), nil, "hamlet webhook secrets", 32)
	if err != nil {
		return Box{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return Box{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return Box{aead}, err
}

// New generates a secret. It returns the text to give the receiver, and the encrypted form to store.
func (b Box) New(endpointID string) (secret string, sealed []byte) {
	raw := make([]byte, 32)
	_, _ = rand.Read(raw) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(raw), b.aead.Seal(nil, nil, raw, []byte(endpointID))
}

// Open decrypts a stored secret into its signing key.
func (b Box) Open(endpointID string, sealed []byte) ([]byte, error) {
	return b.aead.Open(nil, nil, sealed, []byte(endpointID))
}
