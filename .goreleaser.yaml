version: 2
project_name: memstage

before:
  hooks:
    - bash -c '.ci/notices > THIRD_PARTY_NOTICES.txt'

builds:
  - main: ./cmd/memstage
    env: [CGO_ENABLED=0]
    goos: [windows, darwin, linux]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]

# Rokit picks an archive by the system and processor in its name.
archives:
  - formats: [zip]
    name_template: >-
      {{ .ProjectName }}-{{ .Version }}-
      {{- if eq .Os "darwin" }}macos{{ else }}{{ .Os }}{{ end }}-
      {{- if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}
    files: [README.md, CHANGELOG.md, THIRD_PARTY_NOTICES.txt, docs]

changelog:
  disable: true
