package analysis

import "strings"

// commonWords are English function words, and what an apostrophe leaves of their contractions.
var commonWords = setOf(`
	a an the this that these those some any each both all such other own same few more most
	i me my mine myself we us our ours ourselves you your yours yourself yourselves
	he him his himself she her hers herself it its itself they them their theirs themselves
	what which who whom whose when where why how
	am is are was were be been being have has had having do does did doing
	can cannot could may might must shall should will would
	don doesn didn isn aren wasn weren hasn haven hadn couldn shouldn wouldn t m d ll re ve
	and but or nor if because as while until than then so
	of at by for with about against between into through during before after above below
	to from up down in out on off over under
	no not only too very just also again once here there now
`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
