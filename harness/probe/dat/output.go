package dat

import "sync"

// outputLimit bounds what is kept, since a broken library can print without end.
const outputLimit = 64 << 10

// outputLog keeps the end of what a process has printed.
type outputLog struct {
	mutex sync.Mutex
	text  []byte
}

func (o *outputLog) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.text = append(o.text, data...)
	o.text = o.text[max(0, len(o.text)-outputLimit):]
	return len(data), nil
}

func (o *outputLog) peek() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return string(o.text)
}

// take returns what has been printed since the last take.
func (o *outputLog) take() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	text := string(o.text)
	o.text = nil
	return text
}
