// Package render turns a note into HTML that is safe to put in a page: it holds
// no script or style, and loads nothing but the vault's own files. It shows only
// what the caller may read, all from one revision, and its work is bounded
// whatever the notes hold.
//
// The page agrees with the index, because the index's parser says where the
// links, embeds, tags, block IDs, comments and math are, and where an anchor
// leads. goldmark formats the prose around them, chroma colours code, and
// bluemonday sanitises the result.
//
// The HTML uses the addresses of syncd's web page:
//
//	#/note/PATH?at=ANCHOR             a link to a note
//	#/file/PATH                       a link to another file
//	#/search?tag=TAG                  a tag
//	/v1/files/PATH?vault=NAME&v=HASH  the source of an image, a sound or a video
//
// A block carries its line as data-line, and its ID as data-block. A broken link
// has the class md-missing. A base is a div of the class md-base, which holds a link
// to its file or else its YAML; data-base, data-view and data-this say what to ask for.
package render
