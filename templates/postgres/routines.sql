{% include "setup/types.sql" +%}

{% include "setup/guard.sql" +%}

{% include "setup/driver.sql" +%}

{% include "setup/windows.sql" +%}

{% include "setup/tables.sql" +%}

{% include "setup/seeds.sql" +%}

{% include "setup/views.sql" +%}

{% include "setup/checks.sql" +%}

{% include "setup/publish.sql" +%}
{% include "setup/schedule.sql" +%}

{% include "setup/migrations.sql" %}
