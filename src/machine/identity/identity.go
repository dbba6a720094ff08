// Package identity names files by their content, whatever their paths and times, and on any ranks and threads.
package identity

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// A small file's digest is its SHA-256, which sha256sum confirms. SHA-256 is slower than the readers, so
// a larger file's is the SHA-256 of the 128-bit XXH3 of each of its chunks. Stored digests depend on both sizes.
const (
	smallFile = 1 << 20  // bytes
	chunkSize = 16 << 20 // bytes
)

const (
	bufferSize = 256 << 10 // bytes, which stay in a core's cache between reading and hashing
	// clockTick is the coarsest step of a file system's clock. A file that is younger may change again unseen.
	clockTick = 2 * time.Second
)

// File is a file as it was at one time.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"bytes"`
	// Digest is "" for a file that is absent or cannot be read.
	Digest string `json:"digest"`
	// Version is the inode of a large file and the time of its last change, which no program can set.
	// While it stays the same, the file need not be read again.
	Version string `json:"version,omitempty"`
}

// Stat fills in all but the digest. The size is -1 for anything but a regular file.
func Stat(path string) File {
	var status unix.Stat_t
	if unix.Stat(path, &status) != nil || status.Mode&unix.S_IFMT != unix.S_IFREG {
		return File{Path: path, Size: -1}
	}
	file := File{Path: path, Size: status.Size}
	if changed := time.Unix(status.Ctim.Unix()); file.Size > chunkSize && time.Since(changed) > clockTick {
		file.Version = fmt.Sprintf("%d@%d", status.Ino, changed.UnixNano())
	}
	return file
}

// chunk is a part of one of a list of files.
type chunk struct {
	file         int
	offset, size int64
}

// chunkHash is what ranks exchange. Its length is 0 if the chunk could not be read.
type chunkHash struct {
	bytes  [sha256.Size]byte
	length int
}

// Digest fills in the digests that are missing. Every rank calls it with the same files, and reads its share of them.
func Digest(world mpi.Comm, pool *threads.Pool, files []File) {
	var chunks []chunk
	for i, file := range files {
		if file.Digest != "" || file.Size < 0 {
			continue
		}
		for offset := int64(0); offset < max(file.Size, 1); offset += chunkSize {
			chunks = append(chunks, chunk{i, offset, min(chunkSize, file.Size-offset)})
		}
	}
	from, to := world.Share(int64(len(chunks)))
	own := make([]chunkHash, to-from)
	buffers := make([][bufferSize]byte, pool.Size())
	pool.Run(len(own), func(thread, i int) {
		c := chunks[int(from)+i]
		own[i] = c.hash(files[c.file], buffers[thread][:])
	})

	hashes := make([][]chunkHash, len(files))
	for i, hash := range world.Gather(nil, own) {
		hashes[chunks[i].file] = append(hashes[chunks[i].file], hash)
	}
	for i := range files {
		if hashes[i] != nil {
			files[i].Digest = join(hashes[i])
		}
	}
}

func (c chunk) hash(file File, buffer []byte) (hash chunkHash) {
	opened, err := os.Open(file.Path)
	if err != nil {
		return hash
	}
	defer func() { _ = opened.Close() }() // it is only read
	small, large := sha256.New(), xxh3.New()
	var hasher io.Writer = large
	if file.Size <= smallFile {
		hasher = small
	}
	if read, err := io.CopyBuffer(hasher, io.NewSectionReader(opened, c.offset, c.size), buffer); err != nil || read != c.size {
		return hash
	}
	if file.Size <= smallFile {
		hash.length = copy(hash.bytes[:], small.Sum(nil))
	} else {
		sum := large.Sum128().Bytes()
		hash.length = copy(hash.bytes[:], sum[:])
	}
	return hash
}

// join is a file's digest, from the hashes of its chunks.
func join(hashes []chunkHash) string {
	var all []byte
	for _, hash := range hashes {
		if hash.length == 0 {
			return ""
		}
		all = append(all, hash.bytes[:hash.length]...)
	}
	if hashes[0].length == sha256.Size {
		return fmt.Sprintf("%x", all)
	}
	return SHA256(all)
}

// SHA256 is the digest of some bytes, as sha256sum prints it.
func SHA256(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Combine is one digest for a set of files, in any order. That of a single file is its own.
func Combine(files []File) string {
	if len(files) == 1 {
		return files[0].Digest
	}
	var digests []string
	for _, file := range files {
		digests = append(digests, file.Digest)
	}
	slices.Sort(digests)
	return SHA256(fmt.Append(nil, digests))
}
