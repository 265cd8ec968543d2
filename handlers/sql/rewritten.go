package sql

import "slices"

// SQL returns the statement as the server gets it, and the type OID of each of its numbered parameters.
func (h *Handler) SQL() (statement string, types []uint32) { return h.statement, slices.Clone(h.oids) }

// SQL is [Handler.SQL] for the finisher's statement.
func (f Finisher) SQL() (statement string, types []uint32) { return f.statement.SQL() }
