package source

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/parallel"
)

// bucketNode is an object, or a folder: the keys that start with its path and a slash.
type bucketNode struct {
	files.File
	folder, listed bool
	children       []*bucketNode
	allowed        func(path string) error
}

// startInBucket cuts a URL before its first wildcard. As on a disk, a name that exists as written is no wildcard.
func startInBucket(ctx context.Context, location string, allowed func(string) error) (node, []string, error) {
	// Asking for the object first serves those who may read it but not list its bucket.
	file, statErr := files.Stat(ctx, location)
	if statErr == nil && file.Size > 0 {
		return &bucketNode{File: file}, nil, nil
	}
	if statErr != nil && !errors.Is(statErr, fs.ErrNotExist) && !errors.Is(statErr, fs.ErrPermission) {
		return nil, nil, statErr
	}
	names := strings.Split(strings.TrimSuffix(strings.TrimPrefix(location, files.Scheme), "/"), "/")
	base, pattern := files.Scheme+names[0], names[1:]
	for ; len(pattern) > 0; pattern = pattern[1:] {
		next := base + "/" + pattern[0]
		if strings.ContainsAny(pattern[0], locations.GlobCharacters) && !hasKeys(ctx, next+"/") {
			break
		}
		base = next
	}
	root := &bucketNode{File: files.File{Path: base}, folder: true, allowed: allowed}
	if allowed(base) != nil {
		return root, pattern, nil
	}
	entries, err := root.entries(ctx, pattern)
	switch {
	case err == nil && len(entries) > 0:
		return root, pattern, nil
	case statErr == nil:
		return &bucketNode{File: file}, nil, nil
	case err != nil:
		return nil, nil, err
	case errors.Is(statErr, fs.ErrPermission) && len(pattern) == 0:
		return nil, nil, statErr
	}
	return nil, nil, errs.New(errs.UndefinedFile, "location %q %w", location, errNoLocation).
		WithHint("Name a whole key or folder, not the start of one, or end the name with a star. Keys are not escaped.")
}

// hasKeys leaves it to the listing proper to report a failure.
func hasKeys(ctx context.Context, prefix string) bool {
	for _, err := range files.Walk(ctx, prefix) {
		return err == nil
	}
	return false
}

func (n *bucketNode) path() string               { return n.Path }
func (n *bucketNode) mayBeFolder() bool          { return n.folder }
func (n *bucketNode) state() (files.File, error) { return n.File, nil }

func (n *bucketNode) entries(ctx context.Context, pattern []string) (entries []node, err error) {
	switch {
	case n.listed:
	case len(pattern) == 0 || pattern[0] == "**":
		err = n.listAll(ctx)
	default:
		err = n.listMatches(ctx, pattern[0])
	}
	slices.SortStableFunc(n.children, func(a, b *bucketNode) int { return strings.Compare(a.Path, b.Path) })
	for i, child := range n.children {
		if !n.isMarker(i) {
			entries = append(entries, child)
		}
	}
	return entries, err
}

// isMarker spots the empty objects that Hadoop and others put in the place of a folder.
func (n *bucketNode) isMarker(i int) bool {
	child := n.children[i]
	isItsFolder := func(other *bucketNode) bool { return other.folder && other.Path == child.Path }
	return !child.folder && child.Size == 0 &&
		(strings.HasSuffix(child.Path, "_$folder$") || slices.ContainsFunc(n.children[max(0, i-1):min(i+2, len(n.children))], isItsFolder))
}

// listAll builds the whole tree below a folder from one listing, which takes a request for a thousand keys and not for each folder.
func (n *bucketNode) listAll(ctx context.Context) error {
	found, err := files.List(ctx, n.Path+"/")
	folders := map[string]*bucketNode{n.Path: n}
	var place func(child *bucketNode)
	place = func(child *bucketNode) {
		path := child.Path[:strings.LastIndex(child.Path, "/")]
		if folders[path] == nil {
			folders[path] = &bucketNode{File: files.File{Path: path}, folder: true, listed: true}
			place(folders[path])
		}
		folders[path].children = append(folders[path].children, child)
	}
	for _, file := range found {
		// A store that tidies a prefix may answer with keys that lie outside it.
		if strings.HasPrefix(file.Path, n.Path+"/") {
			place(&bucketNode{File: file})
		}
	}
	n.listed = true
	return err
}

// listMatches lists one level, and then all of the folders there that match, so a glob does not pay for the rest of a large bucket.
func (n *bucketNode) listMatches(ctx context.Context, pattern string) error {
	found, folders, err := files.ListLevel(ctx, n.Path+"/")
	if err != nil {
		return err
	}
	for _, file := range found {
		n.children = append(n.children, &bucketNode{File: file})
	}
	var wanted []*bucketNode
	for _, path := range folders {
		folder := &bucketNode{File: files.File{Path: strings.TrimSuffix(path, "/")}, folder: true}
		n.children = append(n.children, folder)
		if matched, _ := matches(pattern, nameOf(folder.Path)); matched && n.allowed(folder.Path) == nil {
			wanted = append(wanted, folder)
		}
	}
	n.listed = true
	return parallel.Each(ctx, RemoteLanes, len(wanted), func(ctx context.Context, _, i int) error { return wanted[i].listAll(ctx) })
}
