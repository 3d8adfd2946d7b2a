<?xml version="1.0" encoding="utf-8"?>
<posts>
  <row Id="1" PostTypeId="2" ParentId="2" CreationDate="2016-08-03T09:00:00.000" OwnerDisplayName="Former member" Body="&lt;p&gt;Bleed it:&lt;/p&gt;&#xA;&lt;pre&gt;&lt;code&gt;pump --bleed &amp;amp;&amp;amp; pump --start&#xA;&lt;/code&gt;&lt;/pre&gt;" />
  <row Id="2" PostTypeId="1" AcceptedAnswerId="1" CreationDate="2016-08-02T15:39:14.947" LastEditDate="2016-08-18T13:20:02.773" OwnerUserId="8" ContentLicense="CC BY-SA 3.0" Title="Why does my pump &lt;P2&gt; rattle?" Body="&lt;p&gt;It rattles at the &lt;em&gt;café&lt;/em&gt; once max_flow is reached.&lt;/p&gt;" />
  <row Id="3" PostTypeId="2" ParentId="2" CreationDate="2016-08-04T09:00:00.000" Body="&lt;p&gt;Check the impeller.&lt;/p&gt;" />
  <row Id="4" PostTypeId="5" CreationDate="2016-08-04T10:00:00.000" Body="&lt;p&gt;About pumps.&lt;/p&gt;" />
  <row Id="5" PostTypeId="1" CreationDate="2016-08-05T09:00:00.000" OwnerUserId="77" Title="Which valve fits?" Body="&lt;p&gt;Half an inch.&lt;/p&gt;" />
</posts>
