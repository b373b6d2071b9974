package config

// privateTrust is where the value of TrustPrivateNetworks comes from. The container image
// sets the variable, and whoever asks for protected mode there means Redis's: loopback only.
type privateTrust struct {
	byVariable bool // the environment asks for it
	given      bool // the setting itself was given, and so stands
}

func (s *Settings) trustByVariable(on bool) {
	s.TrustPrivateNetworks, s.trust = on, privateTrust{byVariable: on}
}

type trustPrivateNetworks struct {
	boolean
	s *Settings
}

func (f trustPrivateNetworks) set(value string) error {
	f.s.trust.given = true
	return f.boolean.set(value)
}

type protectedMode struct {
	boolean
	s *Settings
}

func (f protectedMode) set(value string) error {
	err := f.boolean.set(value)
	if f.s.ProtectedMode && !f.s.trust.given {
		f.s.TrustPrivateNetworks = false
	}
	return err
}
