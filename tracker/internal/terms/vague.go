package terms

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// vagueWords are found by a search, and say nothing of what a task is about.
const vagueWords = `add ahead already also always another anything ask avoid back bad best better call chance change check code come continue
	could create day done else enough even every everything file find fine first fix get give go going good got great hello help hey hi instead keep
	know last let like little look lot made make many may maybe mean might much must need never new next number ok okay old one please prefer
	project put really right run say see seem set show something start still stop sure take tell thank thing think time today try two update us use
	want way well went without work would write yes yet d ll m re ve didn doesn isn won
	der die das den dem des ein eine einen und oder nicht mit von zu im auf fur ist sind bitte ich du wir es immer nie
	le la les de du un une et ou ne pas pour avec dans sur est que qui je tu nous vous au en toujours jamais
	el los las del una con por para se lo al siempre nunca favor il di che non per um uma nao com da
	и в не на с что по это как для пожалуйста
	하세요 해주세요 합니다 입니다 습니다 하지 마세요 에서 으로 一个 一下 这个 那个 我们 可以 不要 使用 什么 请帮我`

// Vague reports whether a term is too general for a memory to bear on a task by it.
func Vague(term string) bool {
	// Japanese writes its grammar in hiragana.
	return slices.Contains(vague(), term) || len(term) == 1 || strings.ContainsFunc(term, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
}

var vague = sync.OnceValue(func() []string { return OfQuery(vagueWords) })
