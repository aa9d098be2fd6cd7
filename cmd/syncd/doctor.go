package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/doctor"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newDoctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the setup, and say how to mend what is wrong",
		Long: `Check the config file, the port, the state directory, free space, permissions, inotify's
limits and the embedder, and say how to mend each. Exit 1 if anything needs mending.

Then save, rename, write and delete a note in a hidden scratch folder inside each vault that is
not read-only, and report how soon each was seen and which protections the disk lacks.`,
		Example: "  syncd doctor\n  syncd doctor --vault ~/Notes",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stop := a.progress.Watch("Checking", nil)
			findings := a.examine(cmd)
			stop()
			healthy := true
			for _, f := range findings {
				healthy = healthy && f.OK()
				switch {
				case a.flags.json:
				case f.OK():
					a.out.Printf("%s   %-10s %s\n", terminal.Green.Of("ok"), f.Check, f.Detail)
				default:
					a.out.Printf("%s %-10s %s\n%16s%s\n", terminal.Red.Of("mend"), f.Check, f.Detail, "", terminal.Bold.Of(f.Remedy))
				}
			}
			if a.flags.json {
				if err := a.printValue(struct {
					OK     bool             `json:"ok"`
					Checks []doctor.Finding `json:"checks"`
				}{healthy, findings}); err != nil {
					return err
				}
			}
			if !healthy {
				return errFinding
			}
			return nil
		},
	}
}

func (a *app) examine(cmd *cobra.Command) (findings []doctor.Finding) {
	ctx := cmd.Context()
	add := func(check, detail, remedy string) {
		findings = append(findings, doctor.Finding{Check: check, Detail: detail, Remedy: remedy})
	}
	cfg, err := a.config()
	switch {
	case err != nil:
		add("config", err.Error(), "Correct that setting, then run this again.")
		return findings
	case cfg.File == "":
		add("config", "no file at "+config.DefaultFile(a.getenv)+", and none is needed", "")
	default:
		add("config", cfg.File, "")
	}
	setup := doctor.Setup{State: engine.RealPath(cfg.State), Embedding: cfg.Embedding, Poll: cfg.Poll, ReadOnly: cfg.ReadOnly, Proc: "/proc"}
	if err = a.dial(cfg); errors.Is(err, errNoDaemon) {
		setup.Addr = cfg.Addr
		for _, v := range cfg.Vaults {
			setup.Vaults = append(setup.Vaults, engine.RealPath(v.Path))
		}
		if a.flags.vault != "" {
			setup.Vaults = []string{engine.RealPath(configuredFolder(cfg, a.flags.vault))}
		}
		return append(findings, doctor.Examine(ctx, setup)...)
	}
	var list vaultList
	if err == nil {
		list.Vaults, err = a.servedVaults(ctx)
	}
	if err != nil {
		add("daemon", err.Error(), "Restart the daemon, and unset SYNCD_TOKEN if it is not the daemon's.")
	} else {
		add("daemon", "answers, and serves "+count(len(list.Vaults), "vault"), "")
	}
	if err == nil && a.flags.vault != "" {
		vault, err := findVault(list.Vaults, a.flags.vault)
		list.Vaults = nil
		if err == nil {
			list.Vaults = append(list.Vaults, vault)
		} else {
			add("vault", err.Error(), "`syncd vault list` shows the names that --vault takes.")
		}
	}
	for _, v := range list.Vaults {
		if v.Path != "" {
			setup.Vaults = append(setup.Vaults, engine.RealPath(v.Path))
		}
		var status engine.Status
		a.api.Vault = v.Name
		if _, err := a.api.Call(ctx, client.Request{Path: "/v1/status"}, &status); err != nil {
			status.Warnings = []string{err.Error()}
		}
		setup.ReadOnly = setup.ReadOnly || status.ReadOnly
		for _, warning := range status.Warnings {
			grant := doctor.PrivacyRemedy(runtime.GOOS, v.Path, warning, program())
			add("daemon", fmt.Sprintf("%s: %s", v.Name, warning), cmp.Or(grant, "Once the cause is gone, `syncd status` shows the vault as ready."))
		}
	}
	return append(findings, doctor.Examine(ctx, setup)...)
}
