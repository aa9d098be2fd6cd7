package service

import (
	"fmt"
	"strings"
)

const taskSchedulerFormat = `on Windows, Task Scheduler runs syncd at login. In PowerShell:

  $action = New-ScheduledTaskAction -Execute %s -Argument %s
  $trigger = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME
  $settings = New-ScheduledTaskSettingsSet -RestartCount 999 -RestartInterval (New-TimeSpan -Minutes 1) -ExecutionTimeLimit 0 -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
  Register-ScheduledTask syncd -Action $action -Trigger $trigger -Settings $settings
  Start-ScheduledTask syncd

Get-ScheduledTask, Stop-ScheduledTask and Unregister-ScheduledTask take the same name`

func taskSchedulerAdvice(argv []string) string {
	words := make([]string, len(argv)-1)
	for i, arg := range argv[1:] {
		words[i] = windowsWord(arg)
	}
	return fmt.Sprintf(taskSchedulerFormat, powerShellString(argv[0]), powerShellString(strings.Join(words, " ")))
}

// windowsWord quotes a path for a Windows command line. No path there holds a
// quote, but a last backslash would escape the closing one.
func windowsWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t") {
		return word
	}
	return `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
}

// powerShellString quotes text; PowerShell ends a string at a curly quote too.
func powerShellString(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
