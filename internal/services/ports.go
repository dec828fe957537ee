package services

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// ClosedAddress is a port of loopback at which nothing listens. A free port would not do, since another test may take it.
const ClosedAddress = loopback + ":1"

// FreePorts returns ports of loopback on which nothing listens. They lie below those that the system gives to
// outgoing connections, so that none is taken by one of these before its server starts.
func FreePorts(count int) ([]int, error) {
	var ports []int
	for range 100 * count {
		port := 20_000 + rand.N(12_000)
		listener, err := net.Listen("tcp", Address(port))
		if err != nil {
			continue
		}
		defer listener.Close()
		if ports = append(ports, port); len(ports) == count {
			return ports, nil
		}
	}
	return nil, errors.New("found no free port")
}

// Address is a port of loopback.
func Address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
