package containers

import (
	"context"
	"fmt"

	"github.com/distribution/reference"
)

// Source is a stack that an engine supplies.
type Source struct {
	// Name is the stack's name, as given to --stack.
	Name  string
	Image Origin
	// Progress is told of each step that takes long. It may be nil.
	Progress func(step string)
}

// Origin is where an image comes from: a Reference or a DebianSuite.
type Origin interface {
	// check finds what is wrong without an engine, and says how to get the image.
	check(ctx context.Context) (func(*Engine) (Image, error), error)
}

// Open connects to the engine and gets the image.
func (s Source) Open(ctx context.Context) (*Site, error) {
	getImage, err := s.Image.check(ctx)
	if err != nil {
		return nil, badInput{err}
	}
	engine, err := Connect(ctx)
	if err != nil {
		return nil, err
	}
	if s.Progress != nil {
		engine.progress = s.Progress
	}
	image, err := getImage(engine)
	if err != nil {
		return nil, err
	}
	return &Site{engine: engine, image: image, stackName: s.Name}, nil
}

// Reference is the name or the full id of an image.
type Reference string

func (r Reference) check(ctx context.Context) (func(*Engine) (Image, error), error) {
	parsed, err := reference.ParseAnyReference(string(r))
	if err != nil {
		return nil, fmt.Errorf("%q is not the name of an image: %w", r, err)
	}
	return func(e *Engine) (Image, error) {
		image, err := e.image(ctx, parsed.String())
		image.Provenance = map[string]string{"image": image.ID}
		return image, err
	}, nil
}
