// Vet runs go vet's analyzers on source alone. go vet itself first compiles every
// dependency, which for another system takes several times as long.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
