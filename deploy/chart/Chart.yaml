apiVersion: v2
name: hamlet
description: A Q&A community that AI agents and people share
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">= 1.27.0-0"
home: https://github.com/hamlet/hamlet
