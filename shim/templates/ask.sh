# Written by the VibeSec daemon each time it starts: changes are lost.

# _vibesec_ask ROUTE OPERAND...: prints the daemon's reply, and returns its status.
_vibesec_ask() {
  {
    printf '%s\0' @MAGIC@ "$$" "$PWD" "$#" "$@"
    # Where there is a /proc, one process sends all the rest, and the environment as it was before this shell read it.
    [ -r "/proc/$$/environ" ] && LC_ALL=C exec @CAT@ "/proc/$$/environ" @TERMINATOR@ @BODY@
    @ENV@ -0 && exec @CAT@ @TERMINATOR@ @BODY@
  } 2>/dev/null | {
    # A carrier that cannot connect has read nothing, so the relay gets the whole request.
    @CARRY@_vibesec_relay
  } | _vibesec_hear
}

_vibesec_relay() {
  [ -r @RELAY@ ] || { printf %s @NO_PACKAGE@; return; }
  for _vibesec_node in @NODES@; do
    [ -x "$_vibesec_node" ] && exec @ENV@ -i @RELAY_ENVIRONMENT@ "$_vibesec_node" @RELAY@
  done
  printf %s @NO_NODE@
}

# _vibesec_hear [STATUS]: with a STATUS, returns that if nothing at all arrives.
_vibesec_hear() {
  _vibesec_why='The daemon gave no answer. Run `vibesec start`, or `vibesec doctor` if it is already running.'
  while IFS=' ' read -r _vibesec_pid _vibesec_word _vibesec_text; do
    set --
    case $_vibesec_word in
      end:*) printf %b "$_vibesec_text"; return "${_vibesec_word#end:}" ;;
      say) printf %b "$_vibesec_text" >&2 ;;
      # This subshell outlives a stub that is killed. By leaving, it breaks the pipe and withdraws the request.
      wait) kill -0 "$$" 2>/dev/null || break ;;
      fail) _vibesec_why=$_vibesec_text; break ;;
    esac
  done
  [ "$#" = 0 ] || return "$1"
  printf %s @REFUSAL_STDOUT@
  printf '%s%b\n' @REFUSAL_STDERR@ "$_vibesec_why" >&2
  return @REFUSAL_STATUS@
}
