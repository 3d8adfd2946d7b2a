// Package component names the six components that make up Hamlet.
package component

import "strings"

// Name is a component's name in commands, logs and settings.
type Name string

// The four services, and the two components that serve HTTP.
const (
	Community Name = "community"
	Search    Name = "search"
	Approvals Name = "approvals"
	Webhook   Name = "webhook"
	Gateway   Name = "gateway"
	MCPBridge Name = "mcp-bridge"
)

// All lists the components in the order to start them. They stop in reverse.
var All = []Name{Community, Search, Approvals, Webhook, Gateway, MCPBridge}

// ServesGRPC is true for the four services.
func (n Name) ServesGRPC() bool { return n != Gateway && n != MCPBridge }

// AddressVariable names the setting that tells other components where this one is.
func (n Name) AddressVariable() string {
	return "HAMLET_" + strings.ToUpper(strings.ReplaceAll(string(n), "-", "_")) + "_ADDR"
}
