package write

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/scope"
)

// receiptKey returns an idempotency key as it is stored, within its caller's own.
func receiptKey(c scope.Caller, key string) string {
	stored := fmt.Sprintf("%q %q %q %q", scope.Writer(c), c.Allow, c.Deny, key)
	if c.Propose { // the same name may write later, and must not get a proposal's reply
		stored += " proposed"
	}
	return stored
}

func errKeyReused() error {
	return fault.Errorf(fault.CodeInvalidRequest, "this idempotency key was used for a different request, so nothing was written; use a new key for each write")
}

// replay returns the reply that the call's key already got, if it got one.
func (wr *Writer) replay(cl *call) (reply BatchResult, found bool, err error) {
	sum := sha256.New()
	for _, w := range cl.writes {
		fmt.Fprint(sum, receiptName(w))
		if err := json.NewEncoder(sum).Encode(w); err != nil {
			return reply, false, fault.Errorf(fault.CodeInvalidRequest, "a value in the write is not JSON: %v", err)
		}
	}
	sum.Sum(cl.request[:0])
	// The first call may have stopped waiting for its commit.
	if err := wr.committer.Flush(cl.ctx); err != nil {
		return reply, false, err
	}
	var receipt history.Receipt
	err = wr.history.View(func(t *history.Tx) error {
		receipt, found = t.Receipt(cl.key)
		return nil
	})
	if err != nil || !found {
		return reply, false, err
	}
	if receipt.Request != cl.request {
		return reply, false, errKeyReused()
	}
	err = json.Unmarshal(receipt.Reply, &reply)
	return reply, true, err
}

func (p *plan) storeReceipt(t *history.Tx, reply BatchResult) {
	receipt := history.Receipt{Request: p.request, Time: p.env.Now()}
	receipt.Reply, _ = json.Marshal(reply) // plain data
	for _, s := range p.steps {
		receipt.Paths = append(receipt.Paths, s.path)
	}
	t.SetReceipt(p.key, receipt)
}

// receiptName is what a write is called in the hash of a stored receipt. Receipts
// outlive an upgrade, so the name is pinned to the one that the type had in the
// first release: "engine.Put", wherever Put is declared.
func receiptName(w Write) string { return "engine." + reflect.TypeOf(w).Name() }
