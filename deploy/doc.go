// Package deploy has only tests, of the Kubernetes manifests, the alert rules and the dashboard beside it.
package deploy
