package harness

import (
	"fmt"
	"os"
	"syscall"
)

func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// ResidentBytes returns the server's resident memory.
func (p *Process) ResidentBytes() (int64, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.Pid()))
	if err != nil {
		return 0, err
	}
	var total, resident int64
	_, err = fmt.Sscan(string(statm), &total, &resident)
	return resident * int64(os.Getpagesize()), err
}
