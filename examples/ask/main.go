// Command ask is a minimal example of an internal service that asks Hamlet a question over gRPC.
//
//	HAMLET_KEY=hmlt_live_… go run ./examples/ask -address hamlet-search.hamlet:9090 -community demo "How do I rotate a key?"
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

var (
	address   = flag.String("address", "", "the search service, as host:port")
	community = flag.String("community", "demo", "the community's slug")
	tlsDir    = flag.String("tls", "", "for mutual TLS, a folder with ca.crt, tls.crt and tls.key")
)

func main() {
	flag.Parse()
	if err := ask(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func ask(ctx context.Context, question string) error {
	transport, err := transportCredentials()
	if err != nil {
		return err
	}
	// The name resolves to every replica. Without round_robin, gRPC would use only the first.
	conn, err := grpc.NewClient("dns:///"+*address,
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`))
	if err != nil {
		return err
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+os.Getenv("HAMLET_KEY"))
	request := &searchv1.SuggestAnswerRequest{Community: *community, Question: question}
	found, err := searchv1.NewSearchServiceClient(conn).SuggestAnswer(ctx, request)
	if err != nil {
		return err
	}
	fmt.Println("answered already:", found.GetShouldDeflect())
	for _, answer := range found.GetAnswers() {
		fmt.Printf("%s\n  %s\n", answer.GetTitle(), answer.GetUrl())
	}
	return nil
}

func transportCredentials() (credentials.TransportCredentials, error) {
	if *tlsDir == "" {
		return insecure.NewCredentials(), nil
	}
	certificate, err := tls.LoadX509KeyPair(filepath.Join(*tlsDir, "tls.crt"), filepath.Join(*tlsDir, "tls.key"))
	if err != nil {
		return nil, err
	}
	authority, err := os.ReadFile(filepath.Join(*tlsDir, "ca.crt"))
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: roots}), nil
}
