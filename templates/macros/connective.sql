{{ conditions | join(" " ~ word ~ " ") or "TRUE" }}
