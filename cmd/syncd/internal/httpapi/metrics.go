package httpapi

import (
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// Metrics gathers one daemon's measurements. No label holds a note's path.
type Metrics struct {
	registry *prometheus.Registry
	named    prometheus.Registerer // prefixes syncd_
	requests *prometheus.CounterVec
	times    map[string]*prometheus.HistogramVec
}

// NewMetrics returns metrics with nothing observed yet.
func NewMetrics() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), times: map[string]*prometheus.HistogramVec{}}
	m.named = prometheus.WrapRegistererWithPrefix("syncd_", m.registry)
	m.requests = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total", Help: "Requests answered."}, []string{"route", "status"})
	m.named.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for what, opts := range map[string]prometheus.HistogramOpts{
		"write":  {Name: "write_seconds", Help: "Time for a write to be durable and indexed."},
		"search": {Name: "search_seconds", Help: "Time for a search."},
		"save":   {Name: "save_to_searchable_seconds", Help: "Time from an outside change's event until it is searchable."},
	} {
		opts.Buckets = prometheus.ExponentialBuckets(0.0001, 2.5, 14)
		m.times[what] = prometheus.NewHistogramVec(opts, []string{"vault"})
		m.named.MustRegister(m.times[what])
	}
	return m
}

// Observer returns a vault's [engine.Options.Observe].
func (m *Metrics) Observer(vault string) func(what string, took time.Duration) {
	observers := map[string]prometheus.Observer{}
	for what, times := range m.times {
		observers[what] = times.WithLabelValues(vault)
	}
	return func(what string, took time.Duration) {
		if o, ok := observers[what]; ok {
			o.Observe(took.Seconds())
		}
	}
}

func (m *Metrics) count(route string, status int) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
}

// vaultCollector reads each vault's status when it is scraped.
type vaultCollector struct{ set *vaults.Set }

// Describe describes nothing, as the vaults come and go.
func (vaultCollector) Describe(chan<- *prometheus.Desc) {}

func (v vaultCollector) Collect(out chan<- prometheus.Metric) {
	emit := func(vault, name, help string, kind prometheus.ValueType, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, []string{"vault"}, nil), kind, value, vault)
	}
	for _, info := range v.set.List(engine.Caller{}) {
		ready := 0.0
		if info.State == "ready" {
			ready = 1
		}
		emit(info.Name, "vault_ready", "1 if the vault is open, scanned and not degraded.", prometheus.GaugeValue, ready)
	}
	for _, e := range v.set.All() {
		name, status := e.Name(), e.Status(engine.Caller{})
		emit(name, "notes", "Notes indexed.", prometheus.GaugeValue, float64(status.Notes))
		emit(name, "attachments", "Attachments listed.", prometheus.GaugeValue, float64(status.Attachments))
		emit(name, "revision", "The current revision.", prometheus.GaugeValue, float64(status.Revision))
		emit(name, "queue_depth", "Paths waiting to be reconciled.", prometheus.GaugeValue, float64(status.Pending))
		emit(name, "index_lag", "Changes that are on disk but not yet in the stores.", prometheus.GaugeValue, float64(status.Behind))
		emit(name, "retries_total", "Failed steps that were tried again.", prometheus.CounterValue, float64(status.Retries))
		emit(name, "history_bytes", "The size of kept versions.", prometheus.GaugeValue, float64(status.HistoryBytes))
	}
}

func (s *Server) metricsRoutes() {
	m := s.opts.Metrics
	m.named.MustRegister(vaultCollector{s.opts.Vaults})
	for c, name := range map[class]string{reading: "read", writing: "write", calling: "mcp", waiting: "upkeep", uploading: "upload", streaming: "stream"} {
		m.named.MustRegister(prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "http_requests_running", Help: "Requests being worked on.", ConstLabels: prometheus.Labels{"class": name}},
			func() float64 { return float64(len(s.admission.gates[c].turns)) }))
	}
	m.named.MustRegister(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "http_requests_parked", Help: "Requests that wait for changes on disk to be read, or for memory."},
		func() (parked float64) {
			for _, c := range []class{reading, writing, calling} {
				parked += float64(s.admission.gates[c].parked.Load())
			}
			return parked
		}))
	m.named.MustRegister(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "http_buffered_bytes", Help: "Large request bodies and replies held in memory."},
		func() float64 { return float64(s.admission.buffered.Load()) }))

	handler := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true, ErrorHandling: promhttp.ContinueOnError})
	op := Operation("GET /metrics", "metrics", "Prometheus metrics")
	respond(&op, http.StatusOK, "text/plain", &huma.Schema{Type: huma.TypeString})
	raw(s, adjusted(op, func(r *route) { r.class = free }), func(w http.ResponseWriter, r *http.Request, _ *struct{}) error {
		if auth.From(r.Context()).Caller.Scoped() {
			return refuse(engine.CodeForbidden, "metrics count notes that this token may not see; use a read-only token with no allow or deny")
		}
		handler.ServeHTTP(w, r)
		return nil
	})
}
