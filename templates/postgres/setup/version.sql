IF (SELECT format_version FROM _vulcan.ledger) > {{ ledger_version }} THEN
  RAISE EXCEPTION 'the ledger has format %, and this bundle knows only {{ ledger_version }}', (SELECT format_version FROM _vulcan.ledger)
    USING ERRCODE = 'VC002', HINT = 'Build the bundle again with a newer vulcanc.';
END IF;
