// Package examples holds Luau programs worth copying. To Go it offers only the one that `memstage init` writes.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed sharded-leaderboard
var files embed.FS

// Starter is a small sharded leaderboard, with its spec.
func Starter() fs.FS {
	starter, _ := fs.Sub(files, "sharded-leaderboard") // the name is valid
	return starter
}
