// Package console is the operator's desk in a browser: an overview, the reviews by cause, decisions
// and mends, each request's trace, and the events that the broker refused.
//
// It promises that:
//
//   - At its zero [Config] it answers only a client on the same machine that asks for a loopback
//     name, wherever it is mounted. Others need [Config.Token] or [Config.Authenticate].
//   - Only a POST changes anything, and one from another site's page is refused.
//   - A sign-in ends at sign-out, with a new token, and with the process. No other replica admits it.
//   - A form takes effect once. Its answer says that it did, that nothing changed, or that this is
//     not known, and gives back what was typed.
//   - It decides through the same calls as the command line, under the operator's name.
//   - A decision for a group, or a mend, does only what its preview showed. A group never includes an unknown write.
//   - A decision for a group goes on without its page. Each batch commits by itself, so the end of
//     the process leaves the rest of the group open.
//   - Its pages run no script, load nothing, and cannot be framed. Payloads and other text from
//     outside are shown as text, with control characters spelt out.
//   - Every page has a bounded size, and says so when it leaves something out.
//   - Its links are relative, so it works under any prefix that [net/http.StripPrefix] or a proxy removes.
//
// Links to review?id=N, reviews?consumer=NAME, group?id=N and search?q=ID keep working. Its other
// paths and its markup may change. Scripts should use the command line.
package console
