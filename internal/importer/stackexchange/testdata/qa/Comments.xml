<?xml version="1.0" encoding="utf-8"?>
<comments>
  <row Id="1" PostId="2" CreationDate="2016-08-02T16:00:00.000" UserDisplayName="Passer-by" Text="Which `Model&lt;T&gt;` is it?" />
  <row Id="2" PostId="1" CreationDate="2016-08-03T10:00:00.000" UserId="8" Text="That **worked**." />
</comments>
