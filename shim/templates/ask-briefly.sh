# As _vibesec_ask shim, but two processes fewer: the daemon reads this shell's environment itself. If it cannot, or
# is not there, the full request follows.
_vibesec_ask_shim() {
  if @IS_OURS@; then
    printf '%s\0' @MAGIC@ "$$" "$PWD" "$(($# + 1))" brief-shim "$@" '' 2>/dev/null |
      @CARRIER@ 2>/dev/null | _vibesec_hear @ASK_IN_FULL@
    _vibesec_status=$?
    [ "$_vibesec_status" = @ASK_IN_FULL@ ] || return "$_vibesec_status"
  fi
  _vibesec_ask shim "$@"
}
