package main

import (
	"net/http"
	"net/url"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
)

func newOpenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Open the web page, signed in",
		Long:    "Open the web page in $BROWSER or the default browser, with a sign-in link that works once.",
		Example: "  syncd open\n  syncd open --vault work --print",
		Args:    cobra.NoArgs,
	}
	printOnly := cmd.Flags().Bool("print", false, "only print the link")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		cfg, err := a.config()
		if err == nil {
			err = a.dial(cfg)
		}
		if err != nil {
			return err
		}
		served, err := a.servedVaults(ctx)
		if err != nil {
			return err
		}
		if len(served) > 0 || a.flags.vault != "" { // the page opens with no vault too
			vault, err := findVault(served, a.flags.vault)
			if err != nil {
				return err
			}
			a.api.Vault = vault.Name
		}
		_, err = call(ctx, a, client.Request{Method: http.MethodPost, Path: "/v1/signin-links"}, func(link struct{ URL string }) {
			a.out.Printf("%s\n", link.URL)
			if parsed, err := url.Parse(link.URL); *printOnly || err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
				return
			}
			if err := a.browser(link.URL).Start(); err != nil {
				a.warn("cannot start a browser (%v); open the link yourself", err)
			}
		})
		return err
	}
	return cmd
}

func (a *app) browser(link string) *exec.Cmd {
	switch {
	case a.getenv("BROWSER") != "":
		return exec.Command(a.getenv("BROWSER"), link)
	case runtime.GOOS == "darwin":
		return exec.Command("open", link)
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	return exec.Command("xdg-open", link)
}
