// Package mirror tests docs/mirroring.md with a real Debezium connector, on the servers that the
// benchmark uses. It needs Java 17 and Maven:
//
//	go test -C bench -tags debezium ./mirror
package mirror
