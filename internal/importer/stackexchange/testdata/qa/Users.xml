<?xml version="1.0" encoding="utf-8"?>
<users>
  <row Id="8" DisplayName="Asker" />
  <row Id="9" DisplayName="Lurker" />
</users>
