{% include "setup/batches.sql" +%}

{% include "setup/variables.sql" +%}

{% include "setup/windows.sql" +%}

{% include "setup/checks.sql" +%}

{% include "setup/publish.sql" +%}

{% include "setup/guard.sql" +%}

{% include "setup/migrations.sql" %}
