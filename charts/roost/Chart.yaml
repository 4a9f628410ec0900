apiVersion: v2
name: roost
description: Runs fleets of coding agents in sandboxes, and lands only gated commits
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.32.0-0'
