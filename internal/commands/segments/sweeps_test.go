package segments

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSweepsReply(t *testing.T) {
	for script, want := range map[string]string{
		"BM.SERIES 3 mon tue wed WINDOW 2":                                  "*3 :2 :3 :3",
		"BM.SERIES 4 mon none tue wed; BM.SERIES 3 none mon wed window all": "*4 :2 :0 :2 :2 *3 :0 :2 :3",
		"BM.SERIES 3 mon tue wed BY 2; BM.SERIES 3 mon tue wed BY 1,5":      "*2 :3 :2 *2 :2 :3",
		"BM.SERIES 2 mon tue FILTER wed; BM.SERIES 1 mon FILTER none":       "*2 :1 :1 *1 :0",
		"BM.SERIES 2 mon tue SPLIT 2 mon none FILTER tue":                   "*2 *2 :1 :1 *2 :0 :0",
		"BM.SERIES 1 mon SPLIT 1 tue":                                       "*1 *1 :1",
		"BM.LIFECYCLE 3 mon tue wed":                                        "*3 *4 :2 :0 :0 :0 *4 :1 :1 :0 :1 *4 :0 :1 :1 :1",
		"BM.COHORTS 3 mon tue wed":                                          "*3 *3 :2 :1 :1 *2 :1 :1 *1 :0",
		"BM.COHORTS 3 mon tue wed ORLATER FOLLOW 1":                         "*3 *2 :2 :2 *2 :1 :1 *1 :0",
		"BM.COHORTS 2 mon tue FROM 2 tue wed":                               "*2 *2 :2 :2 *1 :2",
		"BM.FUNNEL 2 4 mon none wed tue WINDOW 1":                           "*2 :2 :1",
		"BM.FUNNEL 2 4 mon none wed tue WINDOW 2":                           "*2 :2 :2",
		"MULTI; BM.SERIES 1 mon; BM.ADD mon 9; BM.SERIES 1 mon; EXEC":       "+OK +QUEUED +QUEUED +QUEUED *3 *1 :2 :1 *1 :3",
	} {
		s := newSession(nil)
		run(s, "BM.ADD mon 1 2; BM.ADD tue 2 3; BM.ADD wed 1 3")
		assert.Equal(t, want, run(s, "%s", script), script)
		s.Close()
		assert.Equal(t, s.Tx.Store().Budget.Data(), s.Tx.Store().Budget.Used(), "a sweep kept its memory")
	}
}
