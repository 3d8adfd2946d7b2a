package importer

// Emitter keeps the first error of a source's emit function, and emits nothing after it.
type Emitter struct {
	emit    func(Item) error
	err     error
	authors map[string]bool
}

// NewEmitter wraps the function that [Source.Read] is given.
func NewEmitter(emit func(Item) error) *Emitter {
	return &Emitter{emit: emit, authors: map[string]bool{}}
}

// Emit passes an item on.
func (e *Emitter) Emit(item Item) {
	if e.err == nil {
		e.err = e.emit(item)
	}
}

// EmitAuthor emits an author only the first time.
func (e *Emitter) EmitAuthor(id string, author func() Item) {
	if !e.authors[id] {
		e.authors[id] = true
		e.Emit(author())
	}
}

// Err is not nil once the import has stopped.
func (e *Emitter) Err() error { return e.err }
