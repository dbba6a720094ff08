// Package hdf5 binds what GalaxyNet needs of the serial HDF5 library: one-dimensional
// compound datasets with attributes that are numbers or text.
package hdf5

/*
#cgo !sitelibs pkg-config: hdf5
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <hdf5.h>

// The library's error stack may belong to a thread, which a goroutine can leave between two
// calls. So each function here makes all its calls, and reads their error, in one visit.
enum { message_size = 512, text_size = 256 };

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *message) {
	if (depth == 0 && error->desc) strncpy(message, error->desc, message_size - 1);
	return 0;
}
static herr_t record(hid_t stack, void *message) {
	if (!*(char *)message) H5Ewalk2(stack, H5E_WALK_UPWARD, keep_innermost, message);
	return 0;
}
static void begin(char *message) { H5Eset_auto2(H5E_DEFAULT, record, message); }
static void end(void) { H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }

typedef struct { hid_t file, data, row; hsize_t rows; size_t row_size; int members; } table;
typedef struct { char name[256]; size_t offset, size; int kind; } member;
typedef struct { char name[256], text[text_size]; double value; int fixed_length; } named_value;
enum { other, floating, signed_integer, unsigned_integer };

static int kind_of(hid_t type) {
	if (H5Tget_class(type) == H5T_FLOAT) return floating;
	if (H5Tget_class(type) != H5T_INTEGER) return other;
	return H5Tget_sign(type) == H5T_SGN_NONE ? unsigned_integer : signed_integer;
}

// Rows are read in the file's own layout, which needs no conversion, unless a number in them
// is foreign to this machine.
static hid_t row_type(hid_t stored) {
	for (int i = 0; i < H5Tget_nmembers(stored); i++) {
		hid_t type = H5Tget_member_type(stored, i), native = H5Tget_native_type(type, H5T_DIR_ASCEND);
		int foreign = kind_of(type) != other && H5Tequal(type, native) <= 0;
		H5Tclose(native), H5Tclose(type);
		if (foreign) return H5Tget_native_type(stored, H5T_DIR_ASCEND);
	}
	return H5Tcopy(stored);
}

static void close_table(table *t) {
	end();
	if (t->row > 0) H5Tclose(t->row);
	if (t->data > 0) H5Dclose(t->data);
	if (t->file > 0) H5Fclose(t->file);
}

// A filter is a compression that the rows must pass through. Without it, reading fails with a message about plugins.
static void check_filters(hid_t data, char *message) {
	hid_t options = H5Dget_create_plist(data);
	for (int i = 0; i < H5Pget_nfilters(options); i++) {
		char name[64] = "";
		unsigned flags, configuration;
		size_t values = 0;
		H5Z_filter_t filter = H5Pget_filter2(options, i, &flags, &values, NULL, sizeof name - 1, name, &configuration);
		if (H5Zfilter_avail(filter) <= 0)
			snprintf(message, message_size, "it is compressed with the filter %d \"%s\", which this HDF5 library lacks: "
			         "set HDF5_PLUGIN_PATH to a folder with that plugin, or save the file with gzip or no compression", filter, name);
	}
	H5Pclose(options);
}

static void open_table(table *t, const char *path, const char *name, char *message) {
	begin(message);
	// A compressed chunk that the cache cannot hold, by default one over 1 MB, is unpacked again for
	// every read, and EMERGE makes one chunk of all a task's galaxies. One slot holds a chunk of any size.
	hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
	H5Pset_chunk_cache(access, 1, (size_t)1 << 32, 1);
	t->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
	if (t->file > 0) t->data = H5Dopen2(t->file, name, access);
	if (t->data > 0) {
		hid_t stored = H5Dget_type(t->data), space = H5Dget_space(t->data);
		if (H5Tget_class(stored) == H5T_COMPOUND && H5Sget_simple_extent_ndims(space) == 1) {
			H5Sget_simple_extent_dims(space, &t->rows, NULL);
			t->row = row_type(stored);
			t->row_size = H5Tget_size(t->row);
			t->members = H5Tget_nmembers(t->row);
			check_filters(t->data, message);
		} else {
			strcpy(message, "it is not a table of rows with named fields");
		}
		H5Sclose(space), H5Tclose(stored);
	}
	H5Pclose(access);
	end();
}

static void describe_member(table *t, int i, member *m) {
	hid_t type = H5Tget_member_type(t->row, i);
	char *name = H5Tget_member_name(t->row, i);
	strncpy(m->name, name, sizeof m->name - 1);
	m->offset = H5Tget_member_offset(t->row, i);
	m->size = H5Tget_size(type);
	m->kind = kind_of(type);
	H5free_memory(name), H5Tclose(type);
}

static void read_rows(table *t, hsize_t first, hsize_t count, void *rows, char *message) {
	begin(message);
	hid_t file = H5Dget_space(t->data), memory = H5Screate_simple(1, &count, NULL);
	H5Sselect_hyperslab(file, H5S_SELECT_SET, &first, NULL, &count, NULL);
	H5Dread(t->data, t->row, memory, file, H5P_DEFAULT, rows);
	H5Sclose(memory), H5Sclose(file);
	end();
}

static int read_attribute(table *t, const char *name, double *value, char *message) {
	begin(message);
	int found = H5Aexists(t->data, name) > 0;
	if (found) {
		hid_t attribute = H5Aopen(t->data, name, H5P_DEFAULT), space = H5Aget_space(attribute);
		if (H5Sget_simple_extent_npoints(space) == 1) H5Aread(attribute, H5T_NATIVE_DOUBLE, value);
		else strcpy(message, "it is not one number");
		H5Sclose(space), H5Aclose(attribute);
	}
	end();
	return found;
}

static int read_text(table *t, const char *name, char *text, char *message) {
	begin(message);
	int found = H5Aexists(t->data, name) > 0;
	if (found) {
		hid_t attribute = H5Aopen(t->data, name, H5P_DEFAULT), space = H5Aget_space(attribute), type = H5Aget_type(attribute);
		char *held = NULL;
		if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) {
			strcpy(message, "it is not one text");
		} else if (H5Tis_variable_str(type) > 0) {
			H5Aread(attribute, type, &held);
			if (held) {
				strncpy(text, held, text_size - 1);
				H5free_memory(held);
			}
		} else if (H5Tget_size(type) < text_size) {
			H5Aread(attribute, type, text);
		} else {
			strcpy(message, "it is too long");
		}
		H5Tclose(type), H5Sclose(space), H5Aclose(attribute);
	}
	end();
	return found;
}

// write_attribute gives a dataset an attribute, or a new value to one that it has.
static void write_attribute(hid_t data, const named_value *a) {
	int is_text = a->text[0] != 0;
	const char *text = a->text;
	const void *value = &a->value;
	hid_t type = H5Tcopy(is_text ? H5T_C_S1 : H5T_NATIVE_DOUBLE);
	if (is_text && a->fixed_length) {
		H5Tset_size(type, strlen(text));
		H5Tset_strpad(type, H5T_STR_NULLPAD);
		value = text;
	} else if (is_text) {
		H5Tset_size(type, H5T_VARIABLE);
		value = &text;
	}
	hid_t scalar = H5Screate(H5S_SCALAR);
	hid_t written = H5Aexists(data, a->name) > 0 ? H5Aopen(data, a->name, H5P_DEFAULT)
	                                             : H5Acreate2(data, a->name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
	H5Awrite(written, type, value);
	H5Aclose(written), H5Tclose(type), H5Sclose(scalar);
}

static hid_t native_type(const member *m) {
	if (m->kind == floating) return m->size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
	if (m->kind == signed_integer) return m->size == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
	return m->size == 1 ? H5T_NATIVE_UINT8 : H5T_NATIVE_UINT16;
}

static haddr_t create_table(const char *path, const char *name, hsize_t rows, size_t row_size, const member *members,
                            int n_members, const named_value *attributes, int n_attributes, char *message) {
	begin(message);
	haddr_t offset = 0;
	hid_t options = H5Pcreate(H5P_FILE_CREATE);
	H5Pset_obj_track_times(options, 0);
	hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, options, H5P_DEFAULT);
	H5Pclose(options);
	if (file > 0) {
		hid_t row = H5Tcreate(H5T_COMPOUND, row_size), space = H5Screate_simple(1, &rows, NULL);
		for (int i = 0; i < n_members; i++) H5Tinsert(row, members[i].name, members[i].offset, native_type(&members[i]));
		options = H5Pcreate(H5P_DATASET_CREATE);
		H5Pset_obj_track_times(options, 0);
		H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY);
		H5Pset_fill_time(options, H5D_FILL_TIME_NEVER);
		hid_t data = H5Dcreate2(file, name, row, space, H5P_DEFAULT, options, H5P_DEFAULT);
		for (int i = 0; i < n_attributes; i++) write_attribute(data, &attributes[i]);
		if (rows > 0) offset = H5Dget_offset(data);
		H5Dclose(data), H5Pclose(options), H5Sclose(space), H5Tclose(row), H5Fclose(file);
	}
	end();
	return offset;
}

static void amend(const char *path, const char *name, const named_value *attribute, char *message) {
	begin(message);
	hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
	if (file > 0) {
		hid_t data = H5Dopen2(file, name, H5P_DEFAULT);
		write_attribute(data, attribute);
		H5Dclose(data), H5Fclose(file);
	}
	end();
}

// Many cluster file systems have no locks, and none is needed: results are renamed into place.
// Cleaning up at exit is switched off, because it crashes after a failed write.
static void set_up(void) {
	setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
	H5dont_atexit();
}
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

func init() { C.set_up() }

// Kind is the kind of number in a member.
type Kind int

// The kinds of member. Other is anything that is not a single number.
const (
	Other    Kind = C.other
	Float    Kind = C.floating
	Signed   Kind = C.signed_integer
	Unsigned Kind = C.unsigned_integer
)

// Member is one field of a row, in this machine's byte order.
type Member struct {
	Name         string
	Offset, Size int // bytes
	Kind         Kind
}

// Attribute is a named number on a dataset, or a text of up to 255 bytes.
type Attribute struct {
	Name  string
	Value float64
	Text  string // in place of the Value, if it is not empty
	// FixedLength stores the Text as a string of just its length, which h5py reads as bytes and not as a str.
	FixedLength bool
}

// Table is an open compound dataset.
type Table struct {
	Rows    int64
	RowSize int // bytes
	Members []Member
	handles *C.table
}

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// library admits one caller at a time, because HDF5 is often built without thread safety.
var library sync.Mutex

// call returns the library's message, if the call leaves one.
func call(f func(message *C.char)) error {
	library.Lock()
	defer library.Unlock()
	message := new([C.message_size]C.char)
	f(&message[0])
	if message[0] != 0 {
		return errors.New(C.GoString(&message[0]))
	}
	return nil
}

// Open opens a dataset for reading.
func Open(path, dataset string) (*Table, error) {
	t := &Table{handles: new(C.table)}
	if err := call(func(message *C.char) { C.open_table(t.handles, cString(path), cString(dataset), message) }); err != nil {
		t.Close()
		return nil, fmt.Errorf("%s: cannot open the dataset %s: %w", path, dataset, err)
	}
	library.Lock()
	defer library.Unlock()
	t.Rows = int64(t.handles.rows)
	t.RowSize = int(t.handles.row_size)
	for i := range t.handles.members {
		var m C.member
		C.describe_member(t.handles, i, &m)
		t.Members = append(t.Members, Member{C.GoString(&m.name[0]), int(m.offset), int(m.size), Kind(m.kind)})
	}
	return t, nil
}

// Close releases the file.
func (t *Table) Close() {
	library.Lock()
	defer library.Unlock()
	C.close_table(t.handles)
}

// Read fills rows with whole rows, starting at the first.
func (t *Table) Read(rows []byte, first int64) error {
	return call(func(message *C.char) {
		C.read_rows(t.handles, C.hsize_t(first), C.hsize_t(len(rows)/t.RowSize), unsafe.Pointer(&rows[0]), message)
	})
}

// Attribute reads a number, if the dataset has one of that name.
func (t *Table) Attribute(name string) (value float64, found bool, err error) {
	err = call(func(message *C.char) {
		found = C.read_attribute(t.handles, cString(name), (*C.double)(&value), message) != 0
	})
	return value, found, err
}

// TextAttribute reads a text, if the dataset has one of that name.
func (t *Table) TextAttribute(name string) (text string, found bool, err error) {
	held := new([C.text_size]C.char)
	err = call(func(message *C.char) { found = C.read_text(t.handles, cString(name), &held[0], message) != 0 })
	return C.GoString(&held[0]), found, err
}

// setText fills an array of zeros, and leaves the last to end the text.
func setText(array []C.char, text string) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), len(array)-1), text)
}

func (a Attribute) inC() C.named_value {
	c := C.named_value{value: C.double(a.Value)}
	setText(c.name[:], a.Name)
	setText(c.text[:], a.Text)
	if a.FixedLength {
		c.fixed_length = 1
	}
	return c
}

func (m Member) inC() C.member {
	c := C.member{offset: C.size_t(m.Offset), size: C.size_t(m.Size), kind: C.int(m.Kind)}
	setText(c.name[:], m.Name)
	return c
}

// Create makes a file with one contiguous dataset, and returns the byte offset of its rows.
// The caller writes them there; several processes may do so at once.
func Create(path, dataset string, rows int64, rowSize int, members []Member, attributes []Attribute) (offset int64, err error) {
	var fields []C.member
	var named []C.named_value
	for _, m := range members {
		fields = append(fields, m.inC())
	}
	for _, a := range attributes {
		named = append(named, a.inC())
	}
	err = call(func(message *C.char) {
		offset = int64(C.create_table(cString(path), cString(dataset), C.hsize_t(rows), C.size_t(rowSize), &fields[0], C.int(len(fields)),
			unsafe.SliceData(named), C.int(len(named)), message))
	})
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return offset, nil
}

// Amend adds an attribute to a dataset that Create made, or gives a number there a new value.
func Amend(path, dataset string, a Attribute) error {
	attribute := a.inC()
	if err := call(func(message *C.char) { C.amend(cString(path), cString(dataset), &attribute, message) }); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
