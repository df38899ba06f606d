@ASK@
case $1 in
  stop) ;;
  verify) VIBESEC_HOME=@STATE@ exec @NODE@ @VERIFIER@ "$2" person ;;
  *) _vibesec_ask hook @AGENT@ "$@"; exit ;;
esac

# To refuse a stop is to make the agent work on. So without an answer, it may stop.
_vibesec_reply=$(_vibesec_ask hook @AGENT@ "$@" 2>/dev/null)
case $? in
  @STOP_REPLY@) printf %s "$_vibesec_reply" ;;
  @VERIFY_FIRST@) VIBESEC_HOME=@STATE@ exec @NODE@ @VERIFIER@ "$_vibesec_reply" ;;
esac
